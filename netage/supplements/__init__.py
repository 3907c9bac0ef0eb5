"""Further analyses of a finished result. Each gives a `Supplement`, which can be kept in the result's folder."""
