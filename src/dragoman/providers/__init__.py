"""Language models: one module for each protocol, behind one retry loop and shared pacing."""
