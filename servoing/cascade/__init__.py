"""The default law: machines that each learn a signed offset, coarse ones first, and a judge of arrival."""
