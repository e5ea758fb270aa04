"""The first rule: genes and patients are named by whichever column holds their names."""

import json

import numpy as np
import pandas as pd
import pytest

import corrk
from corrk.errors import InputError
from corrk_lab import classify
from corrk_lab.cli import main
from corrk_lab.readers import read_cohort
from tests.lab.readers.examples import alternating, noted, simulated, subtypes

TRAIN, NEW = subtypes(), subtypes(4, seed=1, prefix="N")
GENES, PROBES = list(TRAIN.index), [f"{i}_at" for i in range(60)]


@pytest.fixture(scope="module")
def cohort():
    return corrk.Cohort(TRAIN.T, list("AB" * 6), counts=True)


@pytest.fixture(scope="module")
def model(cohort):
    return corrk.train(cohort)


def with_sides(X, **sides):
    return pd.concat([pd.DataFrame(sides), X.reset_index(drop=True)], axis=1)


def folder_of(folder, X, sides, **style):
    folder.mkdir()
    for sample in X:
        table = with_sides(X[[sample]].set_axis(["count"], axis=1), **sides)
        table.to_csv(folder / f"{sample}.txt", index=False, **style)
    return folder


@pytest.mark.parametrize(
    "sides",
    [
        {"Code.Class": ["Endogenous"] * 55 + ["Housekeeping"] * 5, "Name": GENES, "Acc": PROBES},
        {"": range(1, 61), "chromosome": ["chr1", "chrX"] * 30, "what": GENES},
        {"no": np.random.default_rng(0).permutation(60), "x": GENES},
    ],
)
def test_the_genes_are_in_the_column_that_is_nearly_unique(read, tmp_path, sides):
    one = read(with_sides(TRAIN, **sides).to_csv(index=False), alternating(TRAIN))
    for cohort in (one, read_cohort(folder_of(tmp_path / "files", TRAIN, sides))):
        assert cohort.X.to_dict("index") == TRAIN.to_dict()


def test_the_model_chooses_the_column_in_every_format(read, tmp_path):
    sides = {"id": PROBES, "anything": GENES}
    table = with_sides(NEW, **sides)
    star = with_sides(NEW[["N1"]].set_axis(["unstranded"], axis=1), **sides)
    blocks = pd.concat([table.add_prefix("TPM ").iloc[:, 2:], pd.DataFrame(sides)], axis=1)
    tallies = "\nN_unmapped,,9,9\nN_ambiguous,,7,7\n"
    for cohort in (
        read(table.to_csv(index=False), genes=GENES),
        read("#1.2\n60\t4\n" + table.to_csv(index=False, sep="\t"), genes=GENES),
        read(blocks.to_csv(index=False), genes=GENES, columns="TPM"),
        read(
            star.assign(stranded_first=1).to_csv(index=False).replace("\n", tallies, 1), genes=GENES
        ),
        read_cohort(folder_of(tmp_path / "files", NEW, sides), genes=GENES),
    ):
        assert cohort.X.iloc[0].to_dict() == NEW["N1"].to_dict()
        assert noted(cohort, "with 60 genes")


def test_the_model_chooses_among_the_columns_of_h5ad(tmp_path):
    anndata = pytest.importorskip("anndata")
    var = pd.DataFrame({"symbol": GENES}, pd.Index(PROBES, dtype=object), dtype=object)
    with anndata.settings.override(allow_write_nullable_strings=True):
        anndata.AnnData(NEW.T.to_numpy(float), var=var).write_h5ad(tmp_path / "new.h5ad")
    assert (
        read_cohort(tmp_path / "new.h5ad", genes=GENES).X.iloc[0].to_dict() == NEW["N1"].to_dict()
    )


ENTREZ = [str(3 * i + 2) for i in range(60)]


@pytest.mark.parametrize("numbers", [range(60), range(60, 0, -1), [*range(1, 30), *range(35, 66)]])
@pytest.mark.parametrize("heading", ["", "X", "gene"])
def test_row_numbers_are_not_entrez_ids(read, numbers, heading):
    X = NEW.set_axis(list(numbers))
    for text in (X.to_csv(index_label=heading), X.T.to_csv(index_label="sample")):
        with pytest.raises(InputError, match="only numbers them"):
            read(text, genes=ENTREZ)
    cohort = read(X.assign(entrez=ENTREZ).to_csv(index_label=heading), genes=ENTREZ)
    assert cohort.X.to_dict("index") == NEW.set_axis(ENTREZ).to_dict()


def test_numbered_genes_match_a_model_of_numbered_genes(read):
    cohort = read(NEW.set_axis(range(1, 61)).to_csv(), genes=["3", "17", "44"])
    assert cohort.X.to_numpy().tolist() == NEW.iloc[[2, 16, 43]].T.to_numpy().tolist()
    assert noted(cohort, "no names")


def test_a_shorter_run_of_wavelengths_matches_a_model_of_wavelengths(read):
    X = NEW.set_axis([str(nm) for nm in range(1000, 1060)])
    assert read(X[:40].to_csv(), genes=X.index).X.to_dict("index") == X[:40].to_dict()


@pytest.mark.parametrize("sides", [{"id": ENTREZ}, {"id": ENTREZ, "symbol": GENES}])
@pytest.mark.parametrize("X", [NEW, NEW.add(0.5).mask(NEW.index.to_series() == "GN0", 7, axis=0)])
def test_a_samples_file_needs_no_header(tmp_path, sides, X):
    folder = folder_of(tmp_path / "files", X, sides, header=False, sep="\t", float_format="%g")
    for genes in (None, ENTREZ):
        assert read_cohort(folder, genes=genes).X.to_dict("index") == X.set_axis(ENTREZ).to_dict()


@pytest.mark.parametrize("form", ["TCGA-ZZ-A{0:03}", "tcga.zz.a{0:03}.0{1}a", "TCGA-ZZ-A{0:03}, x"])
def test_barcodes_in_any_column_of_the_sheet_name_the_patients(read, form):
    rows = (f'S{j + 1},{"AB"[j // 6]},"{form.format(j // 2, j % 2)}"\n' for j in range(12))
    cohort = read(TRAIN.to_csv(), "file,kind,whatever\n" + "".join(rows), "kind")
    assert list(cohort.groups) == [f"TCGA-ZZ-A{j // 2:03}" for j in range(12)]


@pytest.mark.parametrize("corner", ["Sample", "sample_id"])
def test_the_word_sample_above_genes_does_not_turn_the_table(read, corner):
    barcodes = TRAIN.rename(columns=lambda name: f"TCGA-ZZ-{name:0>4}-01")
    assert read(barcodes.to_csv(index_label=corner)).X.to_dict("index") == barcodes.to_dict()
    for X in (TRAIN, subtypes(80)):
        with pytest.raises(InputError, match="--samples-in"):
            read(X.to_csv(index_label=corner))
        assert read(X.T.to_csv(index_label=corner)).X.to_dict("index") == X.to_dict()


def repeated(X):
    return X.set_axis([f"GN{i % 25}" for i in range(60)]).rename_axis("gene")


@pytest.mark.parametrize(("scale", "merge"), [(lambda X: X, "sum"), (np.log1p, "max")])
def test_the_order_of_repeated_genes_changes_no_call(read, scale, merge):
    train, new = repeated(scale(TRAIN)), repeated(scale(NEW))
    cohort = read(train.to_csv(), alternating(TRAIN))
    model = corrk.train(cohort)
    by_hand = [X.groupby("gene", sort=False).agg(merge).T for X in (train, new)]
    plain = corrk.train(corrk.Cohort(by_hand[0], cohort.y, counts=cohort.counts))
    expected = plain.classify(corrk.Cohort(by_hand[1])).table["signed_score"]
    for rows in (new, new[::-1], new.sample(frac=1, random_state=0)):
        for genes in (None, model.genes):
            samples = read(rows.to_csv(), genes=genes)
            np.testing.assert_allclose(model.classify(samples).table["signed_score"], expected)
    np.testing.assert_allclose(classify(cohort, samples).table["signed_score"], expected)


def test_a_model_with_numbered_repeats_pairs_them_by_order_and_warns(read, model):
    cohort = read(repeated(TRAIN).to_csv(), alternating(TRAIN))
    old = corrk.train(cohort, genes=cohort.X.columns)  # as a model file of format 1 names them
    result = old.classify(read(repeated(NEW).to_csv(), genes=old.genes))
    expected = model.classify(corrk.Cohort(NEW.T)).table["signed_score"]
    np.testing.assert_allclose(result.table["signed_score"], expected)
    assert any("'GN0 (2)'" in warning for warning in result.warnings)


def test_a_folders_repeats_do_not_depend_on_each_files_order(tmp_path):
    for seed, sample in enumerate(NEW):
        repeated(NEW)[sample].sample(frac=1, random_state=seed).to_csv(tmp_path / f"{sample}.csv")
    cohort = read_cohort(tmp_path)
    expected = np.sort(NEW.iloc[[0, 25, 50]].T)[:, ::-1]
    assert cohort.X[["GN0", "GN0 (2)", "GN0 (3)"]].to_numpy().tolist() == expected.tolist()
    assert noted(cohort, "25 gene names more than once")


MAP = pd.DataFrame({"probe": PROBES, "symbol": GENES})


@pytest.mark.parametrize(
    "text",
    [
        MAP.to_csv(index=False),
        MAP.to_csv(),
        MAP.iloc[::-1, ::-1].to_csv(index=False, header=False, sep="\t"),
        MAP.to_csv(index=False, header=False, sep=";").lower() + "x_at;\ny_at;NA\n0_at;gn0\n",
    ],
    ids=["header", "row numbers", "the other way round", "untidy"],
)
def test_a_gene_map_translates_the_names(read, tmp_path, text):
    (path := tmp_path / "map.txt").write_text(text)
    X = NEW.set_axis(PROBES)
    for matrix in (X.to_csv(), X.T.to_csv(), NEW.to_csv()):
        cohort = read(matrix, genes=GENES, gene_map=path)
        assert cohort.X.rename(columns=str.upper).to_dict("index") == NEW.to_dict()
        assert "map.txt" in cohort.checksums


def test_a_gene_map_adds_up_the_counts_of_one_gene(read, tmp_path, model):
    parts = pd.concat([NEW // 3, NEW - NEW // 3]).set_axis([f"T{i}" for i in range(120)])
    pd.Series(GENES * 2, parts.index).to_csv(path := tmp_path / "map.csv", header=False)
    expected = model.classify(corrk.Cohort(NEW.T)).table["signed_score"]
    for rows in (parts, parts[::-1]):
        result = model.classify(read(rows.to_csv(), genes=GENES, gene_map=path))
        np.testing.assert_allclose(result.table["signed_score"], expected)


@pytest.mark.parametrize(
    "table", [MAP.assign(symbol="other"), MAP.assign(probe=GENES[::-1]), MAP.assign(more="x")]
)
def test_a_gene_map_without_one_direction_is_refused(read, tmp_path, table):
    table.to_csv(path := tmp_path / "map.csv", index=False)
    with pytest.raises(InputError, match=r"^map\.csv: .*two columns"):
        read(NEW.set_axis(PROBES).to_csv(), genes=GENES, gene_map=path)


def test_a_gene_map_does_not_translate_row_numbers(read, tmp_path):
    MAP.assign(probe=ENTREZ).to_csv(path := tmp_path / "map.csv", index=False)
    with pytest.raises(InputError, match="only numbers them"):
        read(NEW.set_axis(range(1, 61)).to_csv(), genes=GENES, gene_map=path)


def test_the_commands_take_a_gene_map(tmp_path, monkeypatch, capsys, model):
    monkeypatch.chdir(tmp_path)
    model.save("model.json")
    TRAIN.to_csv("train.csv")
    NEW.set_axis(PROBES).to_csv("new.csv")
    MAP.to_csv("map.csv", index=False)
    (tmp_path / "sheet.csv").write_text(alternating([*TRAIN, *NEW]))
    assert main(["predict", "new.csv", "--model", "model.json", "--out", "calls.csv"])
    assert "--gene-map" in capsys.readouterr().err
    for source in ("--model model.json", "--train train.csv --labels sheet.csv"):
        assert not main(f"predict new.csv {source} --gene-map map.csv --out calls.csv".split())
        assert list(pd.read_csv("calls.csv")["call"]) == list("ABAB")
    common = "new.csv --model model.json --gene-map map.csv"
    assert main(f"predict {common} --out map.csv".split())
    assert pd.read_csv("map.csv").equals(MAP)
    assert not main(f"validate {common} --new-labels sheet.csv --out checked".split())
    provenance = json.loads((tmp_path / "checked" / "provenance.json").read_text())
    assert "map.csv" in provenance["checksums"]["new"]


@pytest.mark.parametrize(
    "first",
    [
        {"band": [f"{i % 50}q" for i in range(60)]},
        {"description": [f"protein number {i}" for i in range(60)]},
        {"Length": range(500, 9500, 150)},
    ],
)
def test_a_column_that_describes_the_genes_does_not_name_them(read, first):
    X = TRAIN + 0.5
    cohort = read(with_sides(X, **first, id=GENES).to_csv(index=False), alternating(X))
    assert cohort.X.to_dict("index") == X.to_dict()


@pytest.mark.parametrize("first", [{}, {"type": ["coding"] * 60}, {"X1": range(1, 61)}])
def test_entrez_ids_among_counts_need_no_familiar_heading(read, first):
    text = with_sides(TRAIN, **first, LocusLink=ENTREZ).to_csv(index=False)
    for cohort in (read(text, alternating(TRAIN)), read(text, genes=ENTREZ)):
        assert cohort.X.to_dict("index") == TRAIN.set_axis(ENTREZ).to_dict()


@pytest.mark.parametrize("form", ["{}", "{}.0", "X{}"])
@pytest.mark.parametrize("rows", [range(101, 161), np.random.default_rng(0).permutation(200)[:60]])
def test_the_row_numbers_of_a_filtered_table_are_not_entrez_ids(read, form, rows):
    with pytest.raises(InputError, match="only numbers them"):
        read(NEW.set_axis([form.format(row) for row in rows]).to_csv(), genes=ENTREZ)


def test_small_entrez_ids_are_not_row_numbers(read):
    X = NEW.set_axis(ENTREZ)
    assert read(X[::3].to_csv(), genes=ENTREZ).X.to_dict("index") == X[::3].to_dict()
    assert read(X.to_csv(), genes=[*ENTREZ[:20], "7157"]).X.shape == (4, 20)


def test_of_two_columns_of_barcodes_the_one_with_repeats_names_the_patients(read):
    rows = (f"S{j + 1},{'AB'[j // 6]},TCGA-ZZ-B{j:03},TCGA-ZZ-A{j // 2:03}\n" for j in range(12))
    assert read(TRAIN.to_csv(), "file,kind,a,b\n" + "".join(rows), "kind").groups.nunique() == 6


def test_taking_the_long_side_as_the_samples_is_noted(read):
    centred = TRAIN.sub(TRAIN.mean(axis=1), axis=0)
    assert noted(read(centred.to_csv(index_label="sample")), "long side", "--samples-in")


def test_the_name_of_a_file_without_a_header_does_not_change_its_values(tmp_path):
    for name in ("S1", "high", "S1_intensity", "mean", "length", "gene"):
        simulated()["S1"].to_csv(path := tmp_path / f"{name}.csv", header=False)
        cohort = read_cohort(path)
        assert (cohort.X.shape, cohort.counts) == ((1, 60), True)


def test_a_gene_map_that_fits_nothing_quotes_the_files_genes(read, tmp_path):
    MAP.set_axis(["entrez", "symbol"], axis=1).to_csv(path := tmp_path / "map.csv", index=False)
    with pytest.raises(InputError, match=r"has only 0 .* and has '1000'"):
        read(
            NEW.set_axis(range(1000, 7000, 100)).to_csv(index_label="entrez"),
            genes=GENES,
            gene_map=path,
        )
