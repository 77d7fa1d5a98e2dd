; How a function platform schedules under a script in APP. It is the same for every script.
; A group is the workers of one item of a block, with the thresholds that hold for them.
(define (domain app)
  (:requirements :adl :fluents)
  (:types func tag worker block group)
  (:predicates
    (tagged ?f - func ?t - tag)
    (serves ?b - block ?f - func)        ; the block is in the function's chain
    (precedes ?a - block ?b - block)     ; ?b waits until ?a has no valid worker
    (ordered_groups ?b - block)          ; best-first among the groups
    (ordered_workers ?g - group)         ; best-first within the group
    (part_of ?g - group ?b - block)
    (lists ?g - group ?w - worker)
    (needs ?b - block ?t - tag)
    (avoids ?b - block ?t - tag))
  (:functions
    (size ?f - func)
    (position ?w - worker)
    (rank ?g - group)
    (max_load ?g - group ?w - worker)    ; the capacity, or what capacity_used leaves of it
    (max_instances ?g - group)
    (load ?w - worker)
    (instances ?w - worker)
    (running ?f - func ?w - worker)
    (present ?t - tag ?w - worker)
    (spread ?t - tag))                   ; the workers on which the tag runs

  (:action ADD_F_TO_W_WITH_BLOCK
    :parameters (?f - func ?w - worker ?b - block)
    :precondition (exists (?g - group) (and
      VALID(?f ?w ?b ?g)
      (not (exists (?v - worker ?a - block ?h - group) (and
        (or (precedes ?a ?b)
            (and (= ?a ?b) (ordered_groups ?b) (< (rank ?h) (rank ?g)))
            (and (= ?h ?g) (ordered_workers ?g) (< (position ?v) (position ?w))))
        VALID(?f ?v ?a ?h))))))
    :effect (and
      (increase (running ?f ?w) 1)
      (increase (instances ?w) 1)
      (increase (load ?w) (size ?f))
      (forall (?t - tag) (when (tagged ?f ?t) (increase (present ?t ?w) 1)))
      (forall (?t - tag) (when (and (tagged ?f ?t) (= (present ?t ?w) 0)) (increase (spread ?t) 1)))))

  (:action REMOVE_F_FROM_W
    :parameters (?f - func ?w - worker)
    :precondition (> (running ?f ?w) 0)
    :effect (and
      (decrease (running ?f ?w) 1)
      (decrease (instances ?w) 1)
      (decrease (load ?w) (size ?f))
      (forall (?t - tag) (when (tagged ?f ?t) (decrease (present ?t ?w) 1)))
      (forall (?t - tag) (when (and (tagged ?f ?t) (= (present ?t ?w) 1)) (decrease (spread ?t) 1))))))
