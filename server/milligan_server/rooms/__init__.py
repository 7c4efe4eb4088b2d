"""Opening, changing and expiring rooms, and what follows a finished race. Knows no session."""
