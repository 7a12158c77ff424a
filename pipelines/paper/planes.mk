# 2D models, on native slices of one training run: models/plane-L.nc is finetuned with L frames of context.

plane_training = runs/$(firstword $(TRAINING))
plane_data = --stride $(STRIDE) --validate runs/$(VALIDATION)/planes $(plane_training)/planes
plane_settings = $(plane_training) runs/$(VALIDATION) $(call settings,STRIDE TRAINING VALIDATION)

$(foreach L,1 2 3,models/plane-$L.nc): models/plane-%.nc: models/start.nc $(plane_settings) \
		$(call settings,PLANE_RECIPE)
	$(call train,--init $< --context $* $(PLANE_RECIPE) $(plane_data))

# Whatever its context, a model's first prediction is of the fourth frame that it is offered.
context_of = $(or $(filter 1 3,$(lastword $(subst -, ,$1))),2)
plane_start = --context $(call context_of,$*) --start $(call calculate,3 - $(call context_of,$*))
steps_to_frame = $(call calculate,($1 - $(PLANE_FIRST)) / $(STRIDE) - 2)

# $(call in_step,FOLDERS,STRIDE): the first plane of each. Of the first, the truth, the frames that a rollout has.
in_step = <(rti-slice --quiet --frames $2::$2 $(firstword $1)/00.nc) $(addsuffix /00.nc,$(wordlist 2,99,$1))

# Any 2D model's rollouts of the test run's slices.
.PRECIOUS: from-simulation/%
from-simulation/%: models/%.nc runs/$(TEST) $(call settings,TEST STRIDE)
	$(call roll,$<,--frames ::$(STRIDE) $(plane_start) --steps $(call steps_to_frame,100) runs/$(TEST)/planes/*.nc)

from-simulation/truth: runs/$(TEST) $(call settings,TEST)
	$(begin)
	ln $</planes/*.nc $(new)
	$(finish)

# $(call measured,FOLDER,WINDOW): the growth of any model's rollouts there, averaged over the slices.
define measured
tables/$1-%-growth.csv: $1/%
	rti-alpha --quiet --mean -o $$@ $$</*.nc
tables/$1-%-profiles.csv: $1/%
	rti-alpha --quiet --mean --profiles -o $$@ $$</*.nc
tables/$1-%-fit.csv: $1/% $(call settings,$2)
	$$(if_reached)rti-alpha --quiet --mean --summary $$(addprefix --window-time ,$$($2)) -o $$@ $$</*.nc
endef
$(eval $(call measured,from-simulation,LATE))
