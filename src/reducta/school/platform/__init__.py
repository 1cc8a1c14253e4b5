"""A platform's records: Parquet, a row per submission, and more students than memory holds."""
