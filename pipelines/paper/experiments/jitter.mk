# The model shifts its grid at random at each step. How far does alpha depend on the draws?

jitter = jitter.svg tables/jitter-fit.csv

jitter-draws: models/volume-3.nc runs/$(TEST) $(call settings,TEST JITTER_DRAWS)
	$(call roll,$<,$(volume_start) $(volume_steps) --ensemble $(JITTER_DRAWS) $(test_run))

tables/jitter-fit.csv: jitter-draws $(call settings,LATE)
	$(if_reached)rti-alpha --quiet --mean --summary --window-time $(LATE) -o $@ $</*.nc

jitter.svg: jitter-draws $(call settings,LATE)
	$(call plot,$(JITTER_DRAWS) draws of the jitter,simulation emulator) --columns h,alpha --shade $(LATE) <(rti-alpha --quiet $(test_run)) <(rti-alpha --quiet $</*.nc)
