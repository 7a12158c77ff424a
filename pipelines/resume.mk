# $(call drop_stale,STATE): an interrupted run carries on, unless a prerequisite has changed since.
drop_stale = @for file in $^; do [[ ! $$file -nt $1 ]] || rm -rf $1; done
