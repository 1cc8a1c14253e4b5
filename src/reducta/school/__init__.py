"""What the tables mean at school: gradebooks, models, warnings and student groups."""
