package memo

import (
	"errors"
	"slices"
	"testing"
)

func TestOnlyASuccessIsKeptAndOnlyUntilItIsForgotten(t *testing.T) {
	var values Keyed[Value[int]]
	var got []int
	fetches := 0
	get := func(key string, err error) {
		value, _ := values.At(key).Get(func() (int, error) { fetches++; return fetches, err })
		got = append(got, value)
	}
	get("a", errors.New("refused"))
	get("a", nil)
	get("b", nil)
	get("a", nil)
	values.At("a").Forget()
	get("a", nil)
	if want := []int{1, 2, 3, 2, 4}; !slices.Equal(got, want) {
		t.Errorf("got the results of fetches %v, want %v", got, want)
	}
}
