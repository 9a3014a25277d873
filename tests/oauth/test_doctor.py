import pytest
from starlette.requests import Request
from starlette.responses import JSONResponse

from tests.support.http import served
from tests.support.servers import free_port
from timepoint_cli.checks import Verdict, sign_in


async def knows_no_client(scope, receive, send):
    request = Request(scope, receive)
    url = str(request.base_url).rstrip("/")
    if request.url.path.startswith("/missing"):
        response = JSONResponse({}, 404)
    elif request.method == "POST":
        response = JSONResponse({"error": "invalid_client"}, 401)
    else:
        response = JSONResponse({"issuer": url, "token_endpoint": f"{url}/token"})
    await response(scope, receive, send)


async def test_doctor_passes_a_working_provider_and_gives_the_redirect_to_allow(provider):
    found = await sign_in.check(provider.settings | {"TIMEPOINT_PUBLIC_URL": "https://time.example"})
    assert (found.verdict, "https://time.example/oauth/callback" in found.detail) == (Verdict.OK, True)


@pytest.mark.parametrize(
    ("issuer", "advice"),
    [
        ("{url}", "OIDC_CLIENT_SECRET"),
        ("{url}/tenant", "another issuer"),
        ("{url}/missing", "no working OpenID Connect provider"),
        ("http://127.0.0.1:{closed}", "No answer"),
    ],
)
async def test_doctor_names_what_is_wrong_with_the_provider(provider, issuer, advice):
    async with served(knows_no_client, lifespan="off") as url:
        found = await sign_in.check(provider.settings | {"OIDC_ISSUER": issuer.format(url=url, closed=free_port())})
    assert (found.verdict, advice in found.detail) == (Verdict.FAIL, True), found
