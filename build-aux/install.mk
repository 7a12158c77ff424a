# What is installed besides the lists of files: bash completion, and the pipelines' link to the tools.
EXTRA_DIST += build-aux/completion.bash
TOOLS = $(notdir $(bin_PROGRAMS))

completiondir = $(datadir)/bash-completion/completions
completion_DATA = walrus-rti.bash
CLEANFILES += $(completion_DATA)
walrus-rti.bash: build-aux/completion.bash Makefile
	$(AM_V_GEN){ cat $<; echo 'complete -o default -F _walrus_rti $(TOOLS)'; } >$@

# A completion is looked up by its command's name. Links are relative, so that a prefix can be moved.
install-data-hook:
	cd '$(DESTDIR)$(completiondir)' && for tool in $(TOOLS); do ln -sf walrus-rti.bash $$tool; done
	rm -f '$(DESTDIR)$(pkgdatadir)/pipelines/bin'
	ln -sr '$(DESTDIR)$(bindir)' '$(DESTDIR)$(pkgdatadir)/pipelines/bin'

uninstall-hook:
	rm -f $(TOOLS:%='$(DESTDIR)$(completiondir)/%') '$(DESTDIR)$(pkgdatadir)/pipelines/bin'

TESTS += tests/tools/install.sh
EXTRA_DIST += tests/tools/install.sh
