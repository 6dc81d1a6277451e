"""What a `Setup` decided, as plain lists."""


def codes(setup):
    return [finding.code for finding in setup.findings]


def features(setup):
    return [column.name for column in setup.features]
