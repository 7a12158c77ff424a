# The file settings/NAME holds the value of the variable NAME, and is rewritten only when that value changes.
# Make compares the two itself, so that a dry run shows what a change would remake, and writes nothing.

wanted_setting = $(strip $($*))
stored_setting = $(file <$@)
setting_differs = $(subst x$(stored_setting),,x$(wanted_setting))$(subst x$(wanted_setting),,x$(stored_setting))

.PHONY: FORCE
.PRECIOUS: settings/%
settings/%: $$(if $$(setting_differs),FORCE)
	@printf '%s\n' '$(subst ','\'',$(wanted_setting))' >$@
