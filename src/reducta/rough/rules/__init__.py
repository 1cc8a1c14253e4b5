"""Rules, whatever learned them: how they are held, matched and made to vote."""
