"""What every service stands on: bus, caller tokens, database, outbound HTTP and telemetry."""
