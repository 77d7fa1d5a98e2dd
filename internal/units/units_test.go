package units

import "testing"

func TestSizesReadAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]int64{
		"512M": 512 << 20, "512Mi": 512 << 20, "2 GB": 2 << 30, "2GiB": 2 << 30, " 2g ": 2 << 30, "2\u00a0GB": 2 << 30,
		"1.5GiB": 3 << 29, "1,5 GB": 3 << 29, ".5k": 512, "010": 10, "010K": 10 << 10, "100 bytes": 100, "0": 0,
	} {
		if got, err := ParseSize(text); err != nil || got != want {
			t.Errorf("ParseSize(%q) = %d, %v, want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "GB", "-1G", "1.5", "1,024 MB", "2 gigs", "1e3", "8192P", "0x10"} {
		if got, err := ParseSize(text); err == nil {
			t.Errorf("ParseSize(%q) = %d, want an error", text, got)
		}
	}
}

func TestAmbiguousNumbersAreRefused(t *testing.T) {
	for _, text := range []string{"2.000", "1,000", "2.5", "1e3", "0x1F", "99999999999999999999"} {
		if got, err := ParseInt(text); err == nil {
			t.Errorf("ParseInt(%q) = %d, want an error", text, got)
		}
	}
	for _, text := range []string{"1,500", "NaN", "inf", "1e999", "0x1p2", "1_0"} {
		if got, err := ParseNumber(text); err == nil {
			t.Errorf("ParseNumber(%q) = %v, want an error", text, got)
		}
	}
}

func TestAmountsAreWrittenBriefly(t *testing.T) {
	for _, c := range [][2]string{
		{FormatSize(0), "0 B"}, {FormatSize(100), "100 B"}, {FormatSize(3 << 29), "1.5 GiB"}, {FormatSize(1<<30 - 1), "1 GiB"},
		{FormatResource("memory", 512<<20), "512 MiB"}, {FormatResource("cpu", 500), "0.5"}, {FormatResource("gpu", 10000), "10"},
		{FormatCents(600), "6"}, {FormatCents(650), "6.50"}, {FormatCents(-5), "-0.05"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
