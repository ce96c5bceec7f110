"""A class: LMS files, gradebook, feedback, report and export."""
