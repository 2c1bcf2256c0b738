%% @private
%% Makes the lists of a tick's report from the binary that native/nif/src/term/report.rs packs.
-module(lib_path_report).

-export([unpack/1]).

-define(WORD,  64 / signed - native).
-define(AXIS,  32 / signed - native).
-define(FLOAT, 64 / float - native).

%% Watchers who see the same move share its term. The moves are in tuples of so many: making one can't be preempted.
-define(PAGE, 4096).


-spec unpack(binary()) -> lib_path_crowd:report().
unpack(<<StepCount:?WORD, ArrivedCount:?WORD, MoveCount:?WORD, StuckCount:?WORD,
         Steps:StepCount/binary-unit:256,
         Arrived:ArrivedCount/binary-unit:64,
         Moves:MoveCount/binary-unit:192,
         Rest/binary>>) ->
    {Stuck, Views} = stuck(StuckCount, Rest, []),
    #{
      steps => [ {Id, {X, Z}, {ToX, ToZ}, ticks(Ticks)}
                 || <<Id:?WORD, X:?AXIS, Z:?AXIS, ToX:?AXIS, ToZ:?AXIS, Ticks:?FLOAT>> <= Steps ],
      arrived => ids(Arrived),
      stuck => Stuck,
      views => views(Views, list_to_tuple(pages(Moves)))
     }.


-spec pages(binary()) -> [tuple()].
pages(<<Page:?PAGE/binary-unit:192, Rest/binary>>) when Rest =/= <<>> ->
    pages(Page) ++ pages(Rest);
pages(Page) ->
    [list_to_tuple([ {Id, {X, Z}, ticks(Ticks)} || <<Id:?WORD, X:?AXIS, Z:?AXIS, Ticks:?FLOAT>> <= Page ])].


-spec stuck(non_neg_integer(), binary(), [Stuck]) -> {[Stuck], Rest :: binary()}
              when Stuck :: {lib_path_crowd:id(), lib_path_crowd:obstacle()}.
stuck(0, Rest, Stuck) ->
    {lists:reverse(Stuck), Rest};
stuck(Count, <<Id:?WORD, 4:?WORD, Size:?WORD, Key:Size/binary, Rest/binary>>, Stuck) ->
    stuck(Count - 1, Rest, [{Id, {block, binary_to_term(Key)}} | Stuck]);
stuck(Count, <<Id:?WORD, Tag:?WORD, Other:?WORD, Rest/binary>>, Stuck) ->
    Obstacle = element(Tag + 1, {unreachable, blocked_goal, not_found, {member, Other}}),
    stuck(Count - 1, Rest, [{Id, Obstacle} | Stuck]).


-spec views(binary(), tuple()) -> [{lib_path_crowd:id(), lib_path_crowd:view()}].
views(<<>>, _Moves) ->
    [];
views(<<Watcher:?WORD, EnteredCount:?WORD, MovedCount:?WORD, LeftCount:?WORD,
        Entered:EnteredCount/binary-unit:128,
        Moved:MovedCount/binary-unit:32,
        Left:LeftCount/binary-unit:64,
        Rest/binary>>,
      Moves) ->
    View = #{
             entered => [ {Id, {X, Z}} || <<Id:?WORD, X:?AXIS, Z:?AXIS>> <= Entered ],
             moved => [ element(N rem ?PAGE + 1, element(N div ?PAGE + 1, Moves)) || <<N:32/native>> <= Moved ],
             left => ids(Left)
            },
    [{Watcher, View} | views(Rest, Moves)].


-spec ids(binary()) -> [lib_path_crowd:id()].
ids(Packed) -> [ Id || <<Id:?WORD>> <= Packed ].


-spec ticks(float()) -> number().
ticks(1.0) -> 1;
ticks(Ticks) when Ticks == trunc(Ticks) -> trunc(Ticks);
ticks(Ticks) -> Ticks.
