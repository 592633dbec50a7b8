"""The rules, by family. Their severities and explanations are in spec/rules.yaml."""
