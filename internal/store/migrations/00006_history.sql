-- +goose Up
CREATE TABLE history (
    started       BIGINT NOT NULL, -- this and the next two are microseconds since 1970
    answered      BIGINT NOT NULL,
    ended         BIGINT NOT NULL,
    id            TEXT   NOT NULL,
    session_id    TEXT   NOT NULL,
    node          TEXT   NOT NULL,
    user_name     TEXT   NOT NULL,
    real_user     TEXT   NOT NULL,
    protocol      TEXT   NOT NULL,
    database_name TEXT   NOT NULL,
    engine_type   TEXT   NOT NULL,
    engine        TEXT   NOT NULL,
    state         TEXT   NOT NULL,
    row_count     BIGINT NOT NULL,
    error_class   TEXT   NOT NULL,
    error         TEXT   NOT NULL,
    statement     TEXT   NOT NULL
);

CREATE INDEX history_by_start ON history (started);
