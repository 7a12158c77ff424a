# Laboratory runs: tank/N holds the planes of run N, a step of the model apart. Runs 1 and 2 are for
# training, 3 is for validation, and the rest are for testing.

# Simulated: a sliding barrier whose strength varies from run to run, with stray eddies and a salt-like
# Schmidt number. Half of the box is the tank.
tank_runs = $(shell seq $(words $(BARRIERS)))
solver_tanks = $(addprefix solver-tank/,$(tank_runs))
$(solver_tanks): solver-tank/%: $(flow) $(call settings,BARRIERS TANK_EDDIES TANK_DIFFUSIVITY TANK_UNTIL \
		TANK_SLICES)
	$(begin)
	$(call simulate,$(HALF_DEEP),--seed 10$* --barrier $(word $*,$(BARRIERS)) --eddies $(TANK_EDDIES),$(TANK_UNTIL),--diffusivity $(TANK_DIFFUSIVITY)) | $(call to_planes,$(TANK_SLICES))
	$(finish)

ifeq ($(LAB),)
laboratory_name = simulated laboratory
lab_runs = $(tank_runs)
lab_steps = $(call steps_to_frame,$(TANK_LAST))
LAB_WINDOW = $(TANK_WINDOW)

$(addprefix tank/,$(lab_runs)): tank/%: solver-tank/% $(call settings,LAB STRIDE)
	$(begin)
	for plane in $</planes/*.nc; do $(here)photograph.sh $$plane $(STRIDE) $*$$(basename $$plane .nc) $(new)/$${plane##*/}; done
	$(finish)
else
# Your own: a flow file a run, in the order of their names. Each is made nondimensional, with open sides and
# its first frame at time 0; LAB_IMPORT adds options of rti-import. The test runs are cut to the shortest.
# LAB_WINDOW gives the times over which alpha is fitted, which are otherwise chosen from the data.
laboratory_name = laboratory

LAB_FILES := $(shell cd '$(subst ','\'',$(LAB))' && stat -L -c '%s-%Y:' -- *.nc)
lab_runs := $(shell seq $(words $(filter %:,$(LAB_FILES))))
lab_steps = $$(($$(rti-alpha --quiet from-laboratory/truth/00.nc | wc -l) - 4))
ifeq ($(word 4,$(lab_runs)),)
$(error LAB must be a folder of at least four .nc files: two to train on, one to validate and one to test)
endif

$(addprefix tank/,$(lab_runs)): tank/%: models/plane-2.nc $(call settings,LAB LAB_FILES LAB_IMPORT)
	$(begin)
	set -- "$$(<settings/LAB)"/*.nc && rti-import --checkpoint $< --fill --nondimensional --first-time 0 --boundary open $(LAB_IMPORT) -o $(new)/00.nc "$${$*}"
	$(finish)
endif

# $(call gather,FILES) numbers them in one folder, as rollouts are.
gather = n=0; for file in $1; do printf -v name %02d.nc $$((n++)); ln $$file $(new)/$$name; done

from-laboratory/truth: $(addprefix tank/,$(wordlist 4,9999,$(lab_runs)))
	$(begin)
	$(call gather,$(^:=/*.nc))
	$(if $(LAB),$(here)trim.sh $(new)/*.nc)
	$(finish)

# Your own runs are refused if their velocities are far from those of training, as a wrong unit makes them.
.PRECIOUS: from-laboratory/%
from-laboratory/%: models/%.nc from-laboratory/truth $(call settings,TANK_LAST)
	$(call roll,$<,$(if $(LAB),,--extrapolate) $(plane_start) --steps $(lab_steps) from-laboratory/truth/*.nc)

$(eval $(call measured,from-laboratory,LAB_WINDOW))
