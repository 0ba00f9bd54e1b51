"""A Django service with django-guid and its default settings."""

import logging
import os
from urllib.request import Request, urlopen

from django.conf import settings
from django.core.asgi import get_asgi_application
from django.http import HttpResponse
from django.urls import path
from django_guid import get_guid

settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    TIME_ZONE="UTC",
    INSTALLED_APPS=["django_guid"],
    MIDDLEWARE=["django_guid.middleware.guid_middleware"],
    LOGGING={
        "version": 1,
        "disable_existing_loggers": False,
        "filters": {"id": {"()": "django_guid.log_filters.CorrelationId"}},
        "formatters": {"medium": {"format": "%(levelname)s %(asctime)s [correlation_id=%(correlation_id)s] %(name)s %(message)s"}},
        "handlers": {"console": {"class": "logging.StreamHandler", "filters": ["id"], "formatter": "medium"}},
        "loggers": {
            "mail": {"handlers": ["console"], "level": "INFO"},
            "django_guid": {"handlers": ["console"], "level": "WARNING"},
        },
    },
)
log = logging.getLogger("mail")


def send(request):
    order = request.GET["order"]
    log.info("mailing %s", order)
    call = Request(f"{os.environ['LEDGER_URL']}/address?order={order}", headers={"Correlation-ID": get_guid()})
    urlopen(call).close()
    try:
        raise ConnectionError("mailbox full")
    except ConnectionError:
        log.exception("mail bounced for %s", order)
    return HttpResponse("mailed")


urlpatterns = [path("ready", lambda request: HttpResponse()), path("send", send)]
app = get_asgi_application()
