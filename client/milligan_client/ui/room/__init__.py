"""A room is one page, so that no key is lost as it changes; each phase has a view of its own."""
