"""Room life cycle, runs, ranking, views and race files. Pure: time is an argument."""
