// tsyringe refuses to load before its polyfill, so the core takes it from here.
import 'reflect-metadata';

export { container, inject, injectable, type DependencyContainer, type InjectionToken } from 'tsyringe';
