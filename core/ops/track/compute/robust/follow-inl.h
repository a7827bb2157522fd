// Team code (see team-inl.h): the stages of a point's step from frame to frame. They talk through the
// point's state only, so that each can be a small kernel whose barriers lie on one path.

TEAM_BEGIN

TEAM_FN Sample place_point(Team team, const Picture* picture, GLOBAL PointState* point, Point seed) {
  const float per_pixel = picture->layout.per_pixel;
  const Course course = first_course(make_point(seed.x * per_pixel, seed.y * per_pixel));
  cut_templates(team, picture, point, course.pose);
  TEAM_SYNC();
  if (TEAM_LEADER) {
    point->course = course;
    point->body = first_body(color_seen(team));
  }
  const Sample placed = {seed, 1.0f, 1};
  return placed;
}

// Stage 1: says where each attempt starts from.
TEAM_FN void forecast_point(Team team, Layout layout, GLOBAL const Supports* supports,
                            GLOBAL PointState* point) {
  const Course course = point->course;
  const Point place = make_point(course.pose.x, course.pose.y);
  // The background's motion is that of a point with no past. A loop keeps one copy of the code.
  Affine own = no_motion();
  Affine background = own;
  KEEP_LOOP for (int has_past = 0; has_past < 2; ++has_past) {
    background = own;
    own = own_motion(team, layout, supports, has_past ? course : first_course(place));
  }
  const Affine rival = rival_motion(team, layout, supports, place, own);
  if (TEAM_LEADER) {
    const Forecast forecast = forecast_of(course, own);
    point->forecast = forecast;
    point->background = background;
    point->candidates[kOwnMotion] = untested(forecast.pose, own);
    point->candidates[kRivalMotion] = untested(carried_pose(course, rival), rival);
    point->candidates[kLocalFlow] = untested(forecast.pose, own);
    point->candidates[kNearSearch] = untested(forecast.pose, own);
    point->candidates[kRoamingSearch] = untested(roaming_pose(layout, course, forecast), own);
  }
}

// The other attempts wait for the first to be tested.
TEAM_FN int is_wanted(Layout layout, GLOBAL const PointState* point, int attempt) {
  const float first_cost = point->candidates[kOwnMotion].cost;
  if (attempt == kLocalFlow)
    return is_worth_flowing(layout, point->course, point->body, point->background, first_cost);
  return is_worth_trying(attempt, layout, point->course, point->forecast, first_cost);
}

// Stage 2, for the local flow: moves the candidate to where it leads.
TEAM_FN void flow_candidate(Team team, const Picture* before, const Picture* now, GLOBAL PointState* point) {
  const FlowMatch flow = local_flow(team, before, now, point);
  if (TEAM_LEADER) {
    const Forecast forecast = flow_forecast(point->course, point->forecast, flow);
    point->flow = flow;
    point->candidates[kLocalFlow] = untested(forecast.pose, forecast.motion);
  }
}

// Stage 2, for the attempts that search: moves the candidate to the best place around it.
TEAM_FN void search_for_candidate(Team team, const Picture* picture, GLOBAL PointState* point, int attempt) {
  const int which = attempt == kRoamingSearch ? roaming_template(point->course) : kRecentTemplate;
  const Affine found = search_around(team, picture, point, which, point->candidates[attempt].pose);
  if (TEAM_LEADER) point->candidates[attempt].pose = found;
}

// The recent template follows changes of appearance; the query's then takes out the drift, while it fits.
TEAM_FN Affine refine(Team team, const Picture* picture, GLOBAL const PointState* point, int attempt) {
  const int searched = attempt >= kNearSearch;
  const AlignPlan recent = {3, searched ? 0.2f : 2.0f, searched ? 270.0f : 900.0f, 0.25f, 9.0f};
  const AlignPlan query = {2, 0.4f, 1700.0f, 0.5f, 0.6f};
  const float hopeless = 0.9f;
  Alignment result = {point->candidates[attempt].pose, 0.0f};
  int which = kRecentTemplate;
  // A loop keeps one copy of the code.
  KEEP_LOOP do {
    result = align(team, picture, point, which, result.pose, which == kRecentTemplate ? recent : query);
    --which;
  }
  while ((which == kQueryTemplate) & (result.discord < hopeless));
  return result.pose;
}

// Stage 3: fits the candidate to the picture, and puts a cost on it.
TEAM_FN void test_candidate(Team team, const Picture* picture, GLOBAL PointState* point, int attempt) {
  const Affine pose = refine(team, picture, point, attempt);
  view_all(team, picture, point, pose);
  TEAM_SYNC();
  focus_view(team);
  Mismatch query = {0.0f, 0.0f};
  Mismatch recent = query;
  KEEP_LOOP for (int which = kQueryTemplate; which <= kRecentTemplate; ++which) {
    query = recent;
    recent = mismatch_of(team, &point->templates[which]);
  }
  if (TEAM_LEADER) {
    Forecast forecast = point->forecast;
    if (attempt == kLocalFlow && is_deforming(point->body))
      forecast = flow_forecast(point->course, forecast, point->flow);
    point->candidates[attempt].pose = pose;
    point->candidates[attempt].cost = cost_of(attempt, point->course, forecast, pose, query, recent);
  }
}

TEAM_FN Candidate cheapest_candidate(GLOBAL const PointState* point, int follows_flow) {
  Candidate best = point->candidates[kOwnMotion];
  best.cost = 1e9f;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Candidate candidate = point->candidates[attempt];
    if (follows_flow && attempt != kLocalFlow) candidate.cost += cost_of_leaving(point->flow, candidate.pose);
    if (candidate.cost < best.cost) best = candidate;
  }
  return best;
}

// Stage 4: takes the cheapest candidate if it is good enough. Otherwise a point on a deforming thing goes
// with the local flow, and any other is hidden.
TEAM_FN Sample settle_point(Team team, const Picture* picture, GLOBAL PointState* point) {
  const Course course = point->course;
  const int follows_flow = is_deforming(point->body) && is_wanted(picture->layout, point, kLocalFlow);
  Forecast forecast = point->forecast;
  if (follows_flow) forecast = flow_forecast(course, forecast, point->flow);
  Candidate best = cheapest_candidate(point, follows_flow);
  const float cheapest = best.cost;
  if (cheapest >= cost_limit(course)) {
    best = untested(forecast.pose, forecast.motion);
    if (follows_flow) best.cost = cost_of_flow(course, point->flow);
  }
  const Course next = next_course(picture->layout, course, forecast, best);
  if (next.hidden_steps == 0) {
    view_all(team, picture, point, best.pose);
    refresh_template(team, picture->layout, point, best.pose);
  }
  TEAM_SYNC();
  if (TEAM_LEADER) {
    const PointColor seen = next.hidden_steps == 0 ? color_seen(team) : point->body.color;
    point->body =
        next_body(point->body, course, next, point->forecast.motion, point->background, cheapest, seen);
    point->course = next;
  }
  return sample_of(picture->layout, next, best.cost / cost_limit(course));
}

TEAM_END
