"""Find the expressions that give a group away."""
