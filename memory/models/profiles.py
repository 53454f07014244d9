from django.db import models


class DefinedProfile(models.Model):
    """An operator's profile for the spaces under a prefix. The numbers that it lacks are those of `base`."""

    prefix = models.CharField(max_length=200)
    name = models.CharField(max_length=64)
    base = models.CharField(max_length=64)
    budget = models.IntegerField()
    least_need = models.FloatField()
    price = models.FloatField()
    pinned_share = models.FloatField()
    dossier_share = models.FloatField()
    kinds = models.JSONField(default=list)
    # Whether a recall that names no profile gets this one.
    is_default = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["prefix", "name"], name="one_profile_per_name"),
            models.UniqueConstraint(
                fields=["prefix"], condition=models.Q(is_default=True), name="one_default_profile"
            ),
        ]
