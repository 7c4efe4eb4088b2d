"""The processes that run the solver, away from the event loop."""
