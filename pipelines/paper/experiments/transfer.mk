# Zero-shot against a known truth: three models, none of which has seen a barrier, start from the
# solver's own tank frames.

pupils = scratch plane-2 broad
transfer = transfer-growth.svg transfer-frames.png $(foreach model,truth $(pupils),tables/from-solver-$(model)-fit.csv)
pupil_labels = solver from_nothing pretrained broad_family

models/scratch.nc: $(plane_settings) $(call settings,SCRATCH_RECIPE)
	$(call train,--context 2 $(SCRATCH_RECIPE) $(plane_data))

family = $(addprefix family/,$(FAMILY))
$(family): family/%: $(flow) $(call settings,FAMILY_% FAMILY_UNTIL FAMILY_SLICES)
	$(begin)
	$(call simulate,$(HALF_DEEP),$(FAMILY_$*),$(FAMILY_UNTIL)) | $(call to_planes,$(FAMILY_SLICES))
	$(finish)

models/broad.nc: models/start.nc $(family) $(call settings,BROAD_RECIPE FAMILY STRIDE)
	$(call train,--init $< --context 2 --stride $(STRIDE) $(BROAD_RECIPE) $(family:%=--mix %/planes))

from-solver/truth: $(wordlist 4,9999,$(solver_tanks))
	$(begin)
	$(call gather,$(^:=/planes/*.nc))
	$(finish)

.PRECIOUS: from-solver/%
from-solver/%: models/%.nc from-solver/truth $(call settings,TANK_LAST)
	$(call roll,$<,--extrapolate --frames ::$(STRIDE) $(plane_start) --steps $(call steps_to_frame,$(TANK_LAST)) from-solver/truth/*.nc)

$(eval $(call measured,from-solver,TANK_WINDOW))

transfer-growth.svg: $(patsubst %,tables/from-solver-%-growth.csv,truth $(pupils))
	$(call plot,Zero-shot on a simulated tank,$(pupil_labels)) --columns h,alpha --shade $(TANK_WINDOW) $^

transfer-frames.png: $(addprefix from-solver/,truth $(pupils))
	$(call plot,Zero-shot on a simulated tank,$(pupil_labels)) --frames 2: $(call in_step,$^,$(STRIDE))
