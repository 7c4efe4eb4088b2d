"""Room life cycle, runs, ranking, dailies and race files. Pure: time is an argument."""
