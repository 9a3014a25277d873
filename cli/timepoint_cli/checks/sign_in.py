"""Checks the OpenID Connect provider as a sign-in would use it: its metadata, then our id and secret."""

from collections.abc import Mapping

import httpx2
from authlib.integrations.base_client.errors import MismatchingIssuerError, OAuthError

from timepoint_cli.checks import Finding, fail, ok
from timepoint_edge.oauth.identity_provider import IdentityProvider
from timepoint_edge.oauth.settings import SignInSettings
from timepoint_runtime.settings import CoreSettings

SUBJECT = "sign-in"


async def check(environment: Mapping[str, str]) -> Finding:
    settings = SignInSettings.read(environment)
    if not settings.oidc_issuer:
        return ok(SUBJECT, "Sign-in is off. Set OIDC_ISSUER, OIDC_CLIENT_ID and OIDC_CLIENT_SECRET to turn it on.")
    provider = IdentityProvider(settings, CoreSettings.read(environment).public_url)
    try:
        await provider.try_a_made_up_code()
    except MismatchingIssuerError:
        return fail(SUBJECT, "The provider's metadata names another issuer. Set OIDC_ISSUER to that one.")
    except OAuthError as refusal:
        if refusal.error in ("invalid_client", "unauthorized_client"):
            return fail(SUBJECT, "The provider refused us. Check OIDC_CLIENT_ID and OIDC_CLIENT_SECRET.")
    except httpx2.TransportError as error:
        return fail(SUBJECT, f"No answer ({type(error).__name__}). Check OIDC_ISSUER, and that it is up.")
    except (httpx2.HTTPError, ValueError):
        return fail(SUBJECT, "What answers is no working OpenID Connect provider. Check OIDC_ISSUER.")
    return ok(SUBJECT, f"The provider answers. It must allow the redirect URI {provider.callback_url}.")
