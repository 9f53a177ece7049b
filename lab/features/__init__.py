"""What a user asks for. Each feature returns a result that owns its JSON and its screen."""
