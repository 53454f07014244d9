"""Probes for supervisors. They need no token, and so say nothing of what is stored."""

from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from memory.models.receipts import TurnReceipt
from memory.models.spaces import Space


def alive(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"alive": True})


def ready(request: HttpRequest) -> JsonResponse:
    try:
        Space.objects.exists()
        TurnReceipt.objects.exists()
    except DatabaseError:
        return JsonResponse(
            {"ready": False, "cause": "The database is unreachable or not migrated."}, status=503
        )
    return JsonResponse({"ready": True})
