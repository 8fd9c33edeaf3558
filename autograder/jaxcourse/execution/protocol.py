"""What the grader and the processes that it starts agree on."""

MIME_TYPE = "application/vnd.jaxcourse.report"
