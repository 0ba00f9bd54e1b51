"""A Starlette service with asgi-correlation-id and its default settings."""

import logging.config
import os
from urllib.request import Request, urlopen

from asgi_correlation_id import CorrelationIdMiddleware, correlation_id
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route

# Unlike the library's examples, this has no uuid_length, which would cut the
# ID short, and no datefmt, which would leave out the date.
logging.config.dictConfig({
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"id": {"()": "asgi_correlation_id.CorrelationIdFilter", "default_value": "-"}},
    "formatters": {"web": {"format": "%(levelname)s:\t%(asctime)s %(name)s:%(lineno)d [correlation_id=%(correlation_id)s] %(message)s"}},
    "handlers": {"web": {"class": "logging.StreamHandler", "filters": ["id"], "formatter": "web"}},
    "loggers": {
        "fraud": {"handlers": ["web"], "level": "INFO"},
        "asgi_correlation_id": {"handlers": ["web"], "level": "WARNING"},
    },
})
log = logging.getLogger("fraud")


def score(request):
    order = request.query_params["order"]
    log.info("scoring %s", order)
    call = Request(f"{os.environ['LEDGER_URL']}/history?order={order}", headers={"X-Request-ID": correlation_id.get()})
    urlopen(call).close()
    log.warning("high risk for %s", order)
    return PlainTextResponse("scored")


app = Starlette(routes=[Route("/ready", lambda request: PlainTextResponse()), Route("/score", score)])
app.add_middleware(CorrelationIdMiddleware)
