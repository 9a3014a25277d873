"""Reads a query and ranks moments for it. Nothing here touches a database, so every graph shares it."""
