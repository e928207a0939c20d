"""Everything that is measured on a model. A measure takes a `Subject` and gives a dataclass, as a `Job` if it is long.

    subject = Subject.of(run.state())
    complete(likelihood(subject)), complete(fantasy_scores(subject)), complete(energies(subject))

| Module | Measures |
|---|---|
| `likelihood` | The test log-likelihood, with `exact`, `annealing`, `bounds` and `marginals` |
| `consistency` | Distance, variety and ink of fantasies, with `quality` |
| `mixing` | Whether the chains behind draws have forgotten their start: autocorrelation time and R̂ |
| `energies` | E(v, h) of data and of fantasies |
| `settling`, `mean_field` | Whether mean field settles, and how far it is from Gibbs sampling |
| `units`, `receptive_fields` | What hidden units do with an image, and what they look at |
| `denoising` | The energy and the error of a random field's spins |
| `updates` | One update of training, phase by phase |
"""
