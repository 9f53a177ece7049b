report-an-hour-too-long: includes its last hour whole
vacuum-no-line-break: has no line break
