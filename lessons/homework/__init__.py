"""A student's work: hand-ins, assignments with numbers of their own, and answers that outlast a rewording."""
