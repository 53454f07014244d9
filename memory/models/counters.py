from django.db import models


class RunningTotal(models.Model):
    """One series of a Prometheus counter or histogram. It only grows, whatever is erased or rewritten."""

    name = models.CharField(max_length=60)
    # The labels' values, as a JSON list. Text, since that is what both databases can hold unique.
    labels = models.TextField()
    value = models.FloatField(default=0)

    class Meta:
        db_table = "running_totals"
        constraints = (models.UniqueConstraint(fields=["name", "labels"], name="one_total_per_series"),)
