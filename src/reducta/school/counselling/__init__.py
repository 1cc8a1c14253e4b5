"""From observed traits to groups and peer-help teams."""
