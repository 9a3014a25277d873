"""Who is calling: API keys, other credentials, and what to tell a caller who lacks one."""
