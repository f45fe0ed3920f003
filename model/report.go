package model

// WindowQuery cuts the time in [from, to), a year at most, into up to 10,000 buckets.
type WindowQuery struct {
	From          string `json:"from,omitzero" doc:"An instant. Default: now for a forecast, a day before to for stats."`
	To            string `json:"to,omitzero" doc:"An instant. Default: a day after from for a forecast, now for stats."`
	BucketSeconds *int   `json:"bucketSeconds,omitzero" minimum:"1" doc:"Default 3600."`
	Endpoint      string `json:"endpoint,omitzero" doc:"An endpoint id."`
}

// Forecast counts the runs ahead, those not yet stored included.
type Forecast struct {
	Buckets []ForecastBucket `json:"buckets"`
}

// ForecastBucket counts the runs planned from its start up to the next bucket's.
type ForecastBucket struct {
	Start Time `json:"start"`
	Count int  `json:"count"`
}

// Stats sums up recorded attempts, and what is waiting now.
type Stats struct {
	Buckets []StatsBucket `json:"buckets"`
	Backlog Backlog       `json:"backlog"`
}

// StatsBucket counts the attempts that ended from its start up to the next bucket's.
type StatsBucket struct {
	Start         Time `json:"start"`
	Succeeded     int  `json:"succeeded"`
	Failed        int  `json:"failed"`
	Ambiguous     int  `json:"ambiguous"`
	LatenessP50Ms *int `json:"latenessP50Ms" doc:"Of first attempts, to within 7%; null if there were none."`
	LatenessP99Ms *int `json:"latenessP99Ms"`
	LatenessMaxMs *int `json:"latenessMaxMs"`
}

// Backlog is the work whose time has come, paused schedules left out.
type Backlog struct {
	Due         int   `json:"due" doc:"Occurrences that wait for an attempt, counted up to 100,000."`
	OldestDueAt *Time `json:"oldestDueAt"`
	Dispatching int   `json:"dispatching"`
}
