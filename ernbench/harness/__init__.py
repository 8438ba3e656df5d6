"""Plans a suite's jobs, runs them under supervision and stores their records."""
