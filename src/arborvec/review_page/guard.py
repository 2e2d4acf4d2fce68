"""Who may use the page: a browser on this machine that has the link, and no other site in it."""

import secrets

from flask import Flask, Response, request

_HOSTS = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    # The secret is part of the address.
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def guard(app: Flask, secret: str) -> None:
    """The secret is the first part of each path. A cookie would go to every port of the host."""

    @app.before_request
    def refuse_strangers() -> Response | None:
        # Any port will do, so that the page works through an SSH tunnel.
        host = request.headers.get("Host", "")
        if host.partition(":")[0] not in _HOSTS:
            return _refusal("This page answers only at 127.0.0.1 and localhost.")
        is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        is_link = request.headers.get("Sec-Fetch-Mode") == "navigate" and request.method == "GET"
        origin = request.headers.get("Origin", f"http://{host}")
        if origin != f"http://{host}" or (is_foreign and not is_link):
            return _refusal("This page takes no requests from other sites.")
        offered = request.path.lstrip("/").partition("/")[0]
        if not secrets.compare_digest(offered.encode(errors="replace"), secret.encode()):
            return _refusal("Open the link that `arborvec review` printed. Each run has a new one.")
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _refusal(message: str) -> Response:
    return Response(message, 403, mimetype="text/plain")
