// Solvetime prints the seconds that Lipari takes to solve a Zephyrus problem once its files are
// read: the median of a number of runs, each from the parsed files to the bound configuration.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/zephyrus"
)

func main() {
	files := zephyrus.Files{Repositories: map[string]string{}}
	flag.StringVar(&files.Universe, "universe", "", "the universe")
	flag.StringVar(&files.Configuration, "configuration", "", "the machines")
	flag.StringVar(&files.Spec, "spec", "", "the specification")
	flag.Func("repository", "a repository, as NAME=FILE", func(value string) error {
		name, file, _ := strings.Cut(value, "=")
		files.Repositories[name] = file
		return nil
	})
	runs := flag.Int("runs", 3, "the number of runs")
	flag.Parse()
	problem, err := files.Read()
	if err != nil {
		log.Fatal(err)
	}
	seconds := make([]float64, max(*runs, 1))
	for i := range seconds {
		if seconds[i], err = timeSolve(problem); err != nil {
			log.Fatal(err)
		}
	}
	slices.Sort(seconds)
	fmt.Println(seconds[len(seconds)/2])
}

func timeSolve(problem zephyrus.Problem) (float64, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	start := time.Now()
	_, err := zephyrus.Solve(ctx, problem)
	return time.Since(start).Seconds(), err
}
