"""From generating a table to a plot: the P-positions of three rows whose first two are equal."""

import matplotlib.pyplot as plt

import chomptb


def main() -> None:
    chomptb.generate("3x400", "tables", kinds="outcome")
    tables = chomptb.Tablebase("tables")

    first, _, third = tables.positions("3x400", equal=(1, 2)).T
    periodic = [tail["tail"][0] for tail in tables.periods("3x400") if tail["period"]]
    print(f"{len(first)} such P-positions, and {len(periodic)} third rows proved periodic")

    figure, axes = plt.subplots()
    axes.plot(first, third - first / 2**0.5, ".")
    axes.set(xlabel="first row", ylabel="third row, less the first over √2")
    figure.savefig("three-rows.png")


if __name__ == "__main__":
    main()
