# This line of a recipe deletes the saved state of an interrupted training or simulation if a prerequisite
# has changed since it was saved. Otherwise --resume carries on from that state.
drop_stale_state = @for file in $^; do for state in $@.state $@.resume; do [[ ! $$file -nt $$state ]] || rm -rf $$state; done; done
