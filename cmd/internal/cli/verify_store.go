package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/advise"
	"github.com/chanopt/chanopt/internal/search/levels"
	"github.com/chanopt/chanopt/internal/search/store"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// storeFlags say where a search keeps its states, and who expands them.
type storeFlags struct {
	folder string
	// hire, if set, returns the workers of a cluster.
	hire func(context.Context) (crew levels.Crew, dismiss func(), err error)
}

func (f *storeFlags) add(command *cobra.Command) {
	command.Flags().StringVar(&f.folder, "store", "", "keep the states in the folder `DIR`; the same command goes on from where it stopped")
}

// checkStore refuses what a search in a folder cannot do.
func (f *verifyFlags) checkStore(command *cobra.Command, models []string) error {
	switch flags := command.Flags(); {
	case !flags.Changed("store") && f.store.hire == nil:
		return nil
	case f.store.folder == "":
		return usagef("name a folder with --store")
	case len(models) > 1:
		return usagef("--store takes one model")
	case f.compact:
		return usagef("--store keeps whole states, and cannot be used with --compact")
	case flags.Changed("search") && f.search.value != string(verify.BFS):
		return usagef("--store searches by levels, and cannot be used with --search %s", f.search.value)
	}
	return nil
}

// run verifies in memory, or in the folder. If anything is wrong with that, there are no results.
func (v *verification) run(ctx context.Context, f *storeFlags, o verify.Options) (err error) {
	if f.folder == "" {
		v.results = v.model.Verify(ctx, v.properties, o, advise.Edit)
		v.adviseOn(", or search on disk with --store DIR", func(err error) bool {
			return errors.As(err, new(*budget.OutOfMemoryError)) || errors.Is(err, store.ErrFull)
		})
		return nil
	}
	if o.Store, err = v.model.OpenStore(f.folder, v.properties, o); err != nil {
		return err
	}
	folder := o.Store.Folder
	defer func() { err = errors.Join(err, folder.Close()) }()
	if folder.Progress = levelsShown(ctx); f.hire != nil {
		crew, dismiss, err := f.hire(ctx)
		if err != nil {
			return err
		}
		defer dismiss()
		folder.Crew = crew
	}
	v.results = v.model.Verify(ctx, v.properties, o, advise.Edit)
	v.adviseOn("; the same command goes on from here", func(err error) bool {
		return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
	})
	// A search that has stopped at its own limit has answered all the same.
	if ctx.Err() == nil && !slices.ContainsFunc(v.results, func(r engine.Verified) bool { return r.Err != nil }) {
		folder.Abandon("")
	}
	return nil
}

// adviseOn adds to the reason of each search that such an error has cut short.
func (v *verification) adviseOn(advice string, such func(error) bool) {
	for i := range v.results {
		if r := &v.results[i]; r.Err != nil && such(r.Err) {
			r.Reason += advice
		}
	}
}
