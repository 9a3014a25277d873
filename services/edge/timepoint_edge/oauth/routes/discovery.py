"""How a client learns where to sign in. It may ask at the root, or with its endpoint's path."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException
from mcp.server.auth.routes import build_metadata
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import ProtectedResourceMetadata

from timepoint_edge.oauth.routes.dependencies import TheOAuth
from timepoint_edge.oauth.sign_in import RESOURCE_METADATA_PATH
from timepoint_edge.oauth.terms import DEFAULT_SCOPES, grantable

router = APIRouter()


async def _resource(path: str) -> str:
    if path.rstrip("/") not in DEFAULT_SCOPES:
        raise HTTPException(404)
    return path.rstrip("/")


Resource = Annotated[str, Depends(_resource)]


@router.get(RESOURCE_METADATA_PATH + "{path:path}")
async def protected_resource(resource: Resource, oauth: TheOAuth) -> dict[str, Any]:
    metadata = {
        "resource": oauth.public_url + resource,
        "resource_name": "Timepoint MCP",
        "authorization_servers": [oauth.public_url],
        "scopes_supported": grantable(DEFAULT_SCOPES[resource]),
    }
    return ProtectedResourceMetadata.model_validate(metadata).model_dump(mode="json", exclude_none=True)


@router.get("/.well-known/oauth-authorization-server{path:path}")
async def authorization_server(resource: Resource, oauth: TheOAuth) -> dict[str, Any]:
    """Many clients ask for every scope that is listed, so those of booking are left for a 403 to name."""
    # AuthSettings adds no last slash to the issuer, which clients compare letter by letter.
    issuer = AuthSettings.model_validate({"issuer_url": oauth.public_url, "resource_server_url": None}).issuer_url
    registration = ClientRegistrationOptions(enabled=True, valid_scopes=[*grantable(DEFAULT_SCOPES[resource])])
    metadata = build_metadata(issuer, None, registration, RevocationOptions(enabled=True))
    metadata.client_id_metadata_document_supported = True
    metadata.authorization_response_iss_parameter_supported = True
    return metadata.model_dump(mode="json", exclude_none=True)
