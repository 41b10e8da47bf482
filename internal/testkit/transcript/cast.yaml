# The crew of an airship, and those who want it down.
nell:
  name: Nell
  skillSets:
    - {name: Aeronaut, die: d6, signatureSkills: [Rigging, Lookout, Stars], specializations: [{name: Piloting, die: d10}, {name: Stars, die: d8}]}
    - {name: Crème cook, die: d4}
  boosts:
    - name: Tailwind
      resource: Ballast
      cooldownRounds: 1
      benefits:
        - {name: Lift, kind: shift_odds}
        - {name: Trim, kind: shift_odds}
        - {name: Dive, kind: raise_effect}
        - {name: Swoop, kind: raise_effect}
        - {name: Sweep, kind: narrative}
    - {name: Storm sense, condition: In foul weather, benefits: [{name: Read, kind: shift_odds}, {name: Ride, kind: raise_effect}]}
  backstoryHooks: [Lost her first ship]
  resources: [{name: Ballast, units: 2}]
jory:
  name: Jory
  grit: 3
  skillSets:
    - {name: Whaler, die: d6, specializations: [{name: Harpoon, die: d12}]}
  boosts:
    - {name: Brace, benefits: [{name: Aim, kind: shift_odds}, {name: Heave, kind: raise_effect}, {name: Skewer, kind: narrative}]}
  backstoryHooks: [Afraid of heights]
  resources: [{name: Salve, units: 1}]
sefa:
  name: Sefa
  grit: 1
  skillSets:
    - {name: Stoker, die: d6}
baron:
  name: The Baron
  kind: complex
  difficulty: d8
  maxStress: 6
  grit: 2
  skillSets:
    - {name: Pirate, die: d6, specializations: [{name: Cutlass, die: d10}]}
  boosts:
    - {name: Broadside, benefits: [{name: Range, kind: shift_odds}]}
crow:
  name: Crow
  kind: common
  difficulty: d6
  skillSets:
    - {name: Boarder, die: d6}
  boosts:
    - {name: Grapnel, benefits: [{name: Hook, kind: shift_odds}]}
shade:
  name: Shade
  kind: complex
  hidden: true
  difficulty: d10
  skillSets:
    - {name: Stowaway, die: d6}
deckhands:
  name: Deckhands
  kind: common
  difficulty: d4
  members: 7
  skillSets:
    - {name: Rabble, die: d6}
  boosts:
    - {name: Swarm, benefits: [{name: Everywhere, kind: narrative}]}
