package agenttest

import (
	"reflect"
	"runtime"
	"strings"
	"testing"
)

var behaviours = []func(*Session){
	aKeyRunsOnceAndIsReplayed,
	racingStartsRunOnce,
	aCutConnectionLeavesTheTaskRunning,
	tasksTakeTurns,
	aKilledWorkerIsReportedAndItsChildrenDie,
	cancelKillsTheGroupButNotADaemon,
	aKeyCancelledEarlyNeverRuns,
	theTimeoutHoldsWithNoController,
	aMalformedTaskChangesNothing,
	badRequestsLeaveTheAgentAnswering,

	valuesReachAScriptUnchanged,
	aFailedScriptGivesItsNameAndStatus,
	aBackgroundProcessDoesNotHoldTheTask,
	secretsStayOutOfOutputAndJournal,
	outputIsMadeHarmless,
	longOutputKeepsItsEnd,

	aStreamOutlivesItsConnection,
	aBrokenStreamFailsItsTask,

	largeContentArrivesWhole,
	anUnchangedFileIsUntouched,
	filesAndDirectoriesGetTheirPermissions,
	aBadFileIsRefusedAndTheOldOneKept,

	checksArePolledUntilTheyPass,
	theDeadlineNamesTheLastCause,
	aSurveyAnswersWhileATaskRuns,
}

// Conform runs the suite, each behaviour on a new rig. It needs no root.
func Conform(t *testing.T, newRig func(*testing.T) Rig) {
	for _, behaviour := range behaviours {
		name := runtime.FuncForPC(reflect.ValueOf(behaviour).Pointer()).Name()
		t.Run(name[strings.LastIndexByte(name, '.')+1:], func(t *testing.T) {
			t.Parallel()
			behaviour(Open(t, newRig(t)))
		})
	}
}
