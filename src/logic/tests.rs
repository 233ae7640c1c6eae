//! The solver on small programs.
