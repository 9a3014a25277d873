"""The suite's two scenarios for an authorization server. The second needs someone to sign in."""

import asyncio

from tests.oauth.world import CALLBACK, Browser
from tests.support.servers import free_port


async def scenarios(base_url, provider):
    async with Browser() as browser:
        metadata = {"redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none"}
        client_id = (await browser.post(f"{base_url}/register", json=metadata)).json()["client_id"]
        options = ("--url", base_url, "--client-id", client_id, "--resource", f"{base_url}/mcp", "--port", free_port())
        suite = await asyncio.create_subprocess_exec(
            "conformance", "authorization", *map(str, options), stdout=asyncio.subprocess.PIPE
        )
        printed = ""
        try:
            async for line in suite.stdout:
                printed += line.decode()
                if (url := line.decode().strip()).startswith(f"{base_url}/authorize"):
                    await browser.get(await browser.signs_in(url, await provider.new_person()))
        except BaseException:
            suite.kill()
            raise
    assert await suite.wait() == 0, printed
    assert "Access the following URL" in printed, printed  # Or the second was skipped.
    return printed
